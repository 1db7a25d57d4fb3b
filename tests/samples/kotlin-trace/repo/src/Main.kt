package com.acme

class Cart(val prices: Map<String, Int>) {
    fun total(items: List<String>) = items.map { prices.getValue(it) }.sum()
}

fun main() {
    println(Cart(mapOf("mug" to 3)).total(listOf("teapot")))
}
