package broken

func Total(a, b int) int { return a + b }

func Twice(a int) int {
	unused := 1
	return Total(a)
}
