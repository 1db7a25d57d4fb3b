#include <thread>
#include <vector>
int first(const std::vector<int> &prices) {
    return prices.at(0);
}
int main() {
    std::thread([] { first({}); }).join();
}
