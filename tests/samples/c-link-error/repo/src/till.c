int tax(int);
int main(void) {
    return tax(1) + tax(2);
}
