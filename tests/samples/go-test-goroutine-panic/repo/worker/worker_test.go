package worker

import "testing"

func TestStart(t *testing.T) {
	done := make(chan int)
	Start(nil, done)
	<-done
}
