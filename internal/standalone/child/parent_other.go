//go:build !linux

package child

import "syscall"

// endWithParent does nothing: only Linux has a signal for a parent's death.
func endWithParent(*syscall.SysProcAttr) {}
