package com.acme;

public class Bill {
    public static int share(int total, int people) {
        return total / people;
    }

    public static int parse(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("bad amount", e);
        }
    }
}
