package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strconv"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/sys/loadguard"
)

// addDeviceFlag gives a command --device, and returns what opens that device.
func addDeviceFlag(cmd *cobra.Command) func(...cleat.Option) (*cleat.Device, error) {
	cmd.Flags().StringP("device", "d", "",
		"`device` to use: builtin, gpu, cpu, an index or part of a name (default $CLEAT_DEVICE, or the best)")
	_ = cmd.RegisterFlagCompletionFunc("device", completeDevice) // fails only for an unknown flag
	return func(options ...cleat.Option) (*cleat.Device, error) {
		return cleat.Open(append(options, deviceOptions(cmd)...)...)
	}
}

// deviceOptions returns the options that --device stands for.
func deviceOptions(cmd *cobra.Command) []cleat.Option {
	var warnings slog.Handler = slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn})
	selection := cmd.Flag("device").Value.String()
	if selection == "" && os.Getenv("CLEAT_DEVICE") == "" && !isTerminal(cmd.ErrOrStderr()) {
		warnings = anyDeviceWillDo{warnings}
	}
	return []cleat.Option{cleat.Select(selection), cleat.Logger(slog.New(warnings))}
}

// anyDeviceWillDo is the log of a script that asked for no device. It has the same
// output on a machine whose GPU fails its probe; doctor tells of that.
type anyDeviceWillDo struct{ slog.Handler }

func (h anyDeviceWillDo) Handle(ctx context.Context, r slog.Record) error {
	if r.Message == "device failed its probe" {
		return nil
	}
	return h.Handler.Handle(ctx, r)
}

func completeDevice(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	choices := []cobra.Completion{"builtin", "gpu", "cpu"}
	devices, _ := cleat.Devices() // the words above are still of use
	for _, d := range devices {
		choices = append(choices, cobra.CompletionWithDesc(strconv.Itoa(d.Index), d.Name))
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

func devicesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List the devices",
		Long:  "List the devices. Give an index, or part of a platform's or device's name, to --device.",
		Example: `  cleat devices
  cleat devices --json | jq '.[] | select(.kind == "gpu") | .name'`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := loadDriversSafely(cmd.Context()); err != nil {
				return err
			}
			for _, a := range cl.Attempts() {
				if loadguard.PassedOver(a.Err) {
					fmt.Fprintf(cmd.ErrOrStderr(), "cleat: %s: %v\n", attemptName(a), a.Err)
				}
			}
			devices, err := cleat.Devices()
			if err != nil {
				return err
			}
			if asJSON {
				return writeDevicesJSON(cmd.OutOrStdout(), devices)
			}
			return writeDevices(cmd.OutOrStdout(), devices)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print every property, as JSON")
	return cmd
}

func writeDevices(out io.Writer, devices []cleat.DeviceInfo) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "#\tKIND\tNAME\tPLATFORM\tUNITS\tMEMORY\tENGINE")
	for _, d := range devices {
		fmt.Fprintf(w, "%d\t%s\t%s\t%s\t%d\t%.1f GiB\t%s\n", d.Index, d.Kind, d.Name, d.Platform, d.ComputeUnits,
			float64(d.GlobalMemory)/(1<<30), cmp.Or(d.Engine, "driver"))
	}
	return w.Flush()
}

// deviceJSON fixes the output's names, whatever DeviceInfo gains.
type deviceJSON struct {
	Index           int              `json:"index"`
	Name            string           `json:"name"`
	Vendor          string           `json:"vendor"`
	Kind            cleat.DeviceKind `json:"kind"`
	Platform        string           `json:"platform"`
	PlatformVersion string           `json:"platform_version"`
	Version         string           `json:"version"`
	LanguageVersion string           `json:"language_version"`
	DriverVersion   string           `json:"driver_version"`
	Engine          string           `json:"engine,omitempty"`
	SharedMemory    bool             `json:"shared_memory"`
	ComputeUnits    int              `json:"compute_units"`
	GlobalMemory    int64            `json:"global_memory"`
	MaxAlloc        int64            `json:"max_alloc"`
	LocalMemory     int64            `json:"local_memory"`
	MaxGroupSize    int              `json:"max_group_size"`
	MaxLocalSize    [3]int           `json:"max_local_size"`
	Images          bool             `json:"images"`
	MaxImage2D      [2]int           `json:"max_image_2d"`
	MaxImage3D      [3]int           `json:"max_image_3d"`
	MaxImageLayers  int              `json:"max_image_layers"`
	Extensions      []string         `json:"extensions"`
}

func writeDevicesJSON(out io.Writer, devices []cleat.DeviceInfo) error {
	list := []deviceJSON{}
	for _, d := range devices {
		list = append(list, deviceJSON{
			d.Index, d.Name, d.Vendor, d.Kind, d.Platform, d.PlatformVersion, d.Version, d.LanguageVersion,
			d.DriverVersion, d.Engine, d.SharedMemory, d.ComputeUnits, d.GlobalMemory, d.MaxAlloc, d.LocalMemory,
			d.MaxGroupSize, d.MaxLocalSize, d.Images, d.MaxImage2D, d.MaxImage3D, d.MaxImageLayers,
			append([]string{}, d.Extensions...),
		})
	}
	e := json.NewEncoder(out)
	e.SetIndent("", "  ")
	return e.Encode(list)
}
