package mlp

// A crew shares numbered tasks between the calling goroutine and some others.
type crew struct {
	size  int
	work  func(task int)
	tasks chan int
	done  chan int
}

// maxTasks is more than a trainer ever hands out at once, for each thread.
const maxTasks = 2 * tasksPerThread

func newCrew(size int) *crew {
	c := &crew{size: size, tasks: make(chan int, size*maxTasks), done: make(chan int, size*maxTasks)}
	for range size - 1 {
		go func() {
			for task, ok := await(c.tasks); ok; task, ok = await(c.tasks) {
				c.work(task)
				c.done <- task
			}
		}()
	}
	return c
}

// do calls work for each task from 0 up to n, and waits until all are done.
func (c *crew) do(n int, work func(task int)) {
	c.work = work
	for task := 1; task < n; task++ {
		c.tasks <- task
	}
	work(0)
	for pending := n - 1; pending > 0; pending-- {
		select {
		case task := <-c.tasks:
			work(task)
		default:
			await(c.done)
		}
	}
}

func (c *crew) dismiss() { close(c.tasks) }

// await receives from ch. It polls for some tens of microseconds first, because
// to wake a sleeping thread can take as long as a stage of training.
func await(ch chan int) (int, bool) {
	for range 1 << 15 {
		select {
		case v, ok := <-ch:
			return v, ok
		default:
		}
	}
	v, ok := <-ch
	return v, ok
}
