package opencl

import (
	"fmt"

	"github.com/cleat-go/cleat/cl"
)

// PoCL's queries for the server of a device.
const (
	serverAddress cl.DeviceInfo = 0x4503
	serverPort    cl.DeviceInfo = 0x4504
)

// describeRemote corrects the description of a device of PoCL-Remote, which repeats
// what the server's driver says of itself.
func (a *Adapter) describeRemote() {
	server := "remote"
	if address, err := cl.InfoString(cl.GetDeviceInfo, a.id, serverAddress); err == nil {
		server = fmt.Sprintf("remote %s:%d", address, property[uint32](a.id, serverPort))
	}
	a.Info.Name += " (" + server + ")"
	a.Info.SharedMemory = false
}
