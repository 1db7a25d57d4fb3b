<?php
namespace Shop;

class Cart
{
    public function share(int $cents, int $guests): int
    {
        return intdiv($cents, $guests);
    }

    public function split(int $cents, int $guests): int
    {
        try {
            return $this->share($cents, $guests);
        } catch (\Error $error) {
            throw new \RuntimeException("cannot split\nthe bill", 7, $error);
        }
    }

    public function label(array $item): string
    {
        return strtoupper($item['name']);
    }
}
