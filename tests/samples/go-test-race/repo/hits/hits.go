package hits

var total int

func Add() {
	total++
}
