namespace Shop;

public static class Bill
{
    public static int Share(int total, int people) => total / people;
}
