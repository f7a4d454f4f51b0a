package opencl

import (
	"fmt"
	"strings"

	"github.com/cleat-go/cleat/cl"
)

// PoCL's queries for the server of a device.
const (
	serverAddress cl.DeviceInfo = 0x4503
	serverPort    cl.DeviceInfo = 0x4504
)

// noteRemote corrects the description of a device of PoCL-Remote, which repeats
// what the server's driver says of itself.
func (a *Adapter) noteRemote() {
	if a.remote = strings.Contains(strings.ToLower(a.Info.Version), "pocl-remote"); !a.remote {
		return
	}
	server := "remote"
	if address, err := cl.InfoString(cl.GetDeviceInfo, a.id, serverAddress); err == nil {
		server = fmt.Sprintf("remote %s:%d", address, property[uint32](a.id, serverPort))
	}
	a.Info.Name += " (" + server + ")"
	a.Info.SharedMemory = false
}
