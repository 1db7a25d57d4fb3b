package com.acme;

public class Main {
    public static void main(String[] args) {
        try { Bill.parse("two"); } catch (RuntimeException e) {
            org.slf4j.LoggerFactory.getLogger(Main.class).error("Request failed", e);
        }
    }
}
