package com.acme;

import org.junit.*;

public class TillTest {
    @BeforeClass public static void open() { Bill.share(1, 0); }
    @Test public void counts() {}
}
