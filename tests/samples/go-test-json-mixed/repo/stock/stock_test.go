package stock

import "testing"

func TestCount(t *testing.T) {
	t.Errorf("got %d, want %d", 1, 2)
}

func TestReserve(t *testing.T) {
	t.Run("no levels", func(t *testing.T) {
		Reserve(nil, "mug")
	})
}
