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

// chooseOwner returns the user that runs PostgreSQL, or nil for the current one.
// PostgreSQL refuses to run as root, so for root it returns the owner of the
// data, or else the user postgres, or else nobody.
func chooseOwner(dataDir string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	if info, err := os.Stat(dataDir); err == nil {
		if stat := info.Sys().(*syscall.Stat_t); stat.Uid != 0 {
			return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}, nil
		}
	}
	for _, name := range []string{"postgres", "nobody"} {
		if u, err := user.Lookup(name); err == nil {
			uid, _ := strconv.Atoi(u.Uid)
			gid, _ := strconv.Atoi(u.Gid)
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
		}
	}
	return nil, errors.New("PostgreSQL does not run as root, and there is no user postgres or nobody to run it: create one, or start as another user")
}

// openForOwner makes dir belong to owner, and opens it. A child process that gets
// the file as ExtraFiles[0] can use the directory under path. On Linux this works
// even below a directory that only root may enter, such as /root.
func openForOwner(dir string, owner *syscall.Credential) (file *os.File, path string, err error) {
	path = dir
	if owner != nil {
		if err := chownAll(dir, int(owner.Uid), int(owner.Gid)); err != nil {
			return nil, "", err
		}
		if runtime.GOOS == "linux" {
			path = "/proc/self/fd/3"
		}
	}
	file, err = os.Open(dir)
	return file, path, err
}

// chownAll acts only on a directory that still belongs to root, such as a new or
// restored one. It changes dir last, so nobody else can swap its files meanwhile.
func chownAll(dir string, uid, gid int) error {
	info, err := os.Stat(dir)
	if err != nil || info.Sys().(*syscall.Stat_t).Uid != 0 {
		return err
	}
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
