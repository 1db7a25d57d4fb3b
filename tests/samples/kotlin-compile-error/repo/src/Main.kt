fun main() {
    val unused = 1
    val total: Int = "ten"
    println(totl)
}
