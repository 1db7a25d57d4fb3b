<?php
require __DIR__ . '/../src/Cart.php';
class CartTest extends PHPUnit\Framework\TestCase {
    public function testNobody(): void { share(1, 0); }
    public function testRoundsUp(): void { $this->assertSame(34, share(100, 3)); }
}
