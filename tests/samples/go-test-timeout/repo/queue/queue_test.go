package queue

import "testing"

func TestTake(t *testing.T) {
	t.Run("empty", func(t *testing.T) {
		Take(make(chan int))
	})
}
