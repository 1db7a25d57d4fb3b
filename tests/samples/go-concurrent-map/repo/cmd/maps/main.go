package main

func fill(seen map[int]bool) {
	for i := 0; ; i++ {
		seen[i%64] = true
	}
}

func main() {
	seen := map[int]bool{}
	go fill(seen)
	fill(seen)
}
