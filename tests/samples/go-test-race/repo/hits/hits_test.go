package hits

import "testing"

func TestAdd(t *testing.T) {
	done := make(chan bool)
	go func() { Add(); done <- true }()
	Add()
	<-done
}
