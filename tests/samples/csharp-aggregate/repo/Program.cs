static async Task<int> Parse(string text)
{
    await Task.Yield();
    return int.Parse(text);
}
static async Task Open()
{
    await Task.Yield();
    throw new InvalidOperationException("till is closed", new IOException("no drawer"));
}
static int Depth(int n) => Depth(n + 1) + 1;
if (args[0] == "all") Task.WaitAll(Parse("two"), Open());
if (args[0] == "deep") Depth(0);
if (args[0] == "assert") System.Diagnostics.Debug.Assert(args.Length > 1, "needs a file");
try { await Task.Run(() => new[] { "x" }.Select(s => s[3]).ToList()); }
catch (Exception e) { Console.WriteLine($"fail: Shop.Worker[0]\n      Job failed\n      {e.ToString().Replace("\n", "\n      ")}"); }
