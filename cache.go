package cleat

import (
	"github.com/cleat-go/cleat/internal/device/opencl"
	"github.com/cleat-go/cleat/internal/store/cache"
)

// CacheDir names the folder that keeps drivers' binaries and the results of
// [Device.Tune], or is "off". Without it the folder is $CLEAT_CACHE, or else
// "cleat" in [os.UserCacheDir]. A folder that cannot be used only loses the
// caching.
func CacheDir(dir string) Option { return func(c *config) { c.cacheDir = dir } }

func (d *Device) openCache() {
	var err error
	if d.cache, err = cache.Open(d.config.cacheDir); err != nil {
		d.config.log.Warn("the cache is off", "error", err)
	}
	if drv, ok := d.drv.(*opencl.Device); ok {
		drv.UseCache(d.cache, d.config.log)
	}
}
