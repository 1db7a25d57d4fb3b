#include <thread>
struct Till { int total = 0; void add() { total += 1; } };
int main() {
    Till till;
    std::thread other([&] { till.add(); });
    till.add();
    other.join();
}
