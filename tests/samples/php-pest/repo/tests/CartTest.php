<?php
namespace Shop\Tests;

use PHPUnit\Framework\TestCase;
use Shop\Cart;

require_once __DIR__ . '/../src/Cart.php';

class CartTest extends TestCase
{
    public function testSplit(): void
    {
        (new Cart())->split(100, 0);
    }

    /** @dataProvider shares */
    public function testShare(int $guests, int $share): void
    {
        $this->assertSame($share, (new Cart())->share(100, $guests));
    }

    public static function shares(): array
    {
        return [[2, 50], [3, 34], 'six guests' => [6, 17]];
    }

    public function testLabel(): void
    {
        $this->assertSame('Mug', (new Cart())->label(['name' => 'mug']));
    }

    public function testList(): void
    {
        $this->assertEquals([1, 2], [1, 3], 'Note: lists differ');
    }

    public function testMissingName(): void
    {
        (new Cart())->label([]);
    }

    public function testRisky(): void
    {
    }

    public function testSkipped(): void
    {
        $this->markTestSkipped('later');
    }
}
