package com.acme;

public class Bill {
    int share(java.util.List<String> lines) {
        int total = "ten";
        return lines.length();
    }
}
