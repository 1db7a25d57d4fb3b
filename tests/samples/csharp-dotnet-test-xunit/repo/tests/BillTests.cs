namespace Shop.Tests;

public class BillTests
{
    [Fact] public void RoundsUp() => Assert.Equal(34, Bill.Share(100, 3));
    [Theory, InlineData(1), InlineData(0)]
    public void Shares(int people) => Bill.Share(10, people);
}
