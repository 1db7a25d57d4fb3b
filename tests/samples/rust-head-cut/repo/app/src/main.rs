fn main() {
    let worker = std::thread::spawn(|| till::share(1, 0));
    worker.join().unwrap();
}
