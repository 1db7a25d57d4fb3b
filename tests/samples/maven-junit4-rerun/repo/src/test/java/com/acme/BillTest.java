package com.acme;

import static org.hamcrest.CoreMatchers.is;
import static org.junit.Assert.*;
import org.junit.*;

@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
public class BillTest {
    static int tries;
    @Test public void a_roundsUp() { org.hamcrest.MatcherAssert.assertThat(Bill.share(100, 3), is(34)); }
    @Test public void b_parses() { Bill.parse("two"); }
    @Test public void c_names() { assertEquals("Total 10", "Total " + Bill.share(22, 2)); }
    @Test public void d_warmsUp() { assertTrue(++tries > 1); }
    @Test(timeout = 100) public void e_waits() throws Exception { Thread.sleep(5000); }
}
