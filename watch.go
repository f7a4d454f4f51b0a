package cleat

import "github.com/cleat-go/cleat/internal/testhook"

func init() {
	testhook.Option = func(w testhook.Watcher) any { return Option(func(c *config) { c.watcher = w }) }
}

// reportSource shows a test's watcher a source that is a copy of files.
func (d *Device) reportSource(src Source) {
	if files, ok := src.fsys.(textFS); ok && d != nil && d.config.watcher != nil {
		d.config.watcher.Compiling(src.name, files)
	}
}
