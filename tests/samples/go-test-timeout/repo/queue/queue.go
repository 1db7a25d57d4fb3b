package queue

func Take(jobs chan int) int {
	return <-jobs
}
