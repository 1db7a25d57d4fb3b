package com.acme;

import java.util.List;

public class Main {
    static class Ledger implements AutoCloseable {
        void post(List<String> rows) {
            rows.forEach(row -> row.substring(5));
        }
        public void close() {
            throw new IllegalStateException("still open", new java.io.IOException("disk"));
        }
    }
    public static void main(String[] args) {
        try (Ledger ledger = new Ledger()) {
            try {
                ledger.post(List.of("mug"));
            } catch (RuntimeException e) {
                throw new RuntimeException("posting failed\nfor 1 row", e);
            }
        }
    }
}
