package stock

func Reserve(levels map[string]int, sku string) {
	levels[sku]--
}
