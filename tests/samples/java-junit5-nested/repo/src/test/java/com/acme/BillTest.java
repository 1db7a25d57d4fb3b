package com.acme;

import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestMethodOrder(MethodOrderer.MethodName.class)
class BillTest {
    @Test void a_roundsUp() { assertEquals(34, Bill.share(100, 3)); }
    @Test void b_parses() { Bill.parse("two"); }
    @ParameterizedTest @ValueSource(ints = {1, 0})
    void c_shares(int people) { Bill.share(10, people); }
    @Test @DisplayName("lists: all of them") void d_lists() {
        org.assertj.core.api.Assertions.assertThat(Bill.share(9, 2)).isEqualTo(5);
    }
    @Test void e_logs() { new IllegalStateException("handled").getMessage(); }
    @Test @Disabled void f_later() {}
    @Test void g_all() { assertAll(() -> assertEquals(1, 2), () -> assertTrue(false)); }

    @Nested class Tips {
        @BeforeEach void open() { throw new IllegalStateException("no till"); }
        @Test void rounds() {}
    }
}
