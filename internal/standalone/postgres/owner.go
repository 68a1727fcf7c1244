package postgres

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// owner is who runs PostgreSQL, which refuses to run as root.
type owner struct {
	other *syscall.Credential // nil unless this process is root's
}

// ownerFor picks, for root, whoever owns the data, else postgres, else nobody.
func ownerFor(dataDir string) (owner, error) {
	if os.Geteuid() != 0 {
		return owner{}, nil
	}
	if info, err := os.Stat(dataDir); err == nil {
		if stat := info.Sys().(*syscall.Stat_t); stat.Uid != 0 {
			return owner{&syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}}, nil
		}
	}
	for _, name := range []string{"postgres", "nobody"} {
		if u, err := user.Lookup(name); err == nil {
			uid, _ := strconv.Atoi(u.Uid)
			gid, _ := strconv.Atoi(u.Gid)
			return owner{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, nil
		}
	}
	return owner{}, errors.New("PostgreSQL does not run as root, and there is no user postgres or nobody to run it: create one, or start as another user")
}

// givenDir is an open directory, and the path by which a child reaches it if
// it is the child's first extra file.
type givenDir struct {
	*os.File
	path string
}

// give makes dir the owner's. It may lie where only root can go, such as under
// /root: on Linux the owner reaches it through the open file, and no directory
// above it has to be opened up.
func (o owner) give(dir string) (givenDir, error) {
	path := dir
	if o.other != nil {
		if err := o.chown(dir); err != nil {
			return givenDir{}, err
		}
		if runtime.GOOS == "linux" {
			path = "/proc/self/fd/3"
		}
	}
	f, err := os.Open(dir)
	return givenDir{f, path}, err
}

// chown touches only a directory that is still root's, such as a new or a
// restored one, so nobody else can change its files meanwhile.
func (o owner) chown(dir string) error {
	info, err := os.Stat(dir)
	if err != nil || info.Sys().(*syscall.Stat_t).Uid != 0 {
		return err
	}
	uid, gid := int(o.other.Uid), int(o.other.Gid)
	err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return err
		}
		return os.Lchown(path, uid, gid)
	})
	if err != nil {
		return err
	}
	return os.Chown(dir, uid, gid)
}
