package worker

func Start(jobs []int, done chan int) {
	go func() {
		done <- jobs[3]
	}()
}
