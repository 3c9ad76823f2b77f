package input

import "fmt"

// CheckMemory refuses a file that takes more bytes to hold than this process can
// have, less a third for the work on them.
func CheckMemory(path string, bytes int64) error {
	if limit := memoryLimit(); bytes > limit/3*2 {
		return fmt.Errorf("%s needs %d MB of memory, which is too much of the %d MB that there is", path, bytes/1e6, limit/1e6)
	}
	return nil
}
