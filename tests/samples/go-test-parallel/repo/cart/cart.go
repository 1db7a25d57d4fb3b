package cart

import "strings"

type Cart struct{ Prices []int }

func (c *Cart) First() int {
	return c.Prices[0]
}

func Slug(name string) string {
	return strings.ToUpper(name)
}
