package main

import "fmt"

func share(total, people int) int {
	return total / people
}

func main() {
	defer func() {
		panic(fmt.Errorf("billing failed: %v", recover()))
	}()
	share(10, 0)
}
