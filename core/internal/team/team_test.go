package team

import (
	"slices"
	"testing"
)

func TestEveryJobRunsOnce(t *testing.T) {
	for _, size := range []int{1, 2, 5} {
		team := New(size)
		for jobs := range 200 {
			runs, busy := make([]int, jobs), make([]bool, size)
			team.Each(jobs, func(worker, job int) {
				if busy[worker] {
					t.Errorf("worker %d has two jobs at once", worker)
				}
				busy[worker] = true
				runs[job]++
				busy[worker] = false
			})
			if !slices.Equal(runs, slices.Repeat([]int{1}, jobs)) {
				t.Fatalf("a team of %d ran its jobs %v times", size, runs)
			}
		}
		team.Stop()
	}
}
