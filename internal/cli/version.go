package cli

import (
	"runtime"
	"runtime/debug"
)

// version is stamped into release builds by the linker.
var version string

type versionCmd struct{}

func (versionCmd) Run() error {
	printf("joorsync %s (%s, %s/%s)\n", Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return nil
}

// Version is the version of this build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
