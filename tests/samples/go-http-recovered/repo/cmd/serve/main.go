package main

import (
	"net/http"
	"net/http/httptest"
)

type user struct{ name string }

func greet(w http.ResponseWriter, r *http.Request) {
	var who *user
	w.Write([]byte(who.name))
}

func main() {
	server := httptest.NewServer(http.HandlerFunc(greet))
	defer server.Close()
	http.Get(server.URL)
}
