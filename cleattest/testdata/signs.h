int positive(int x) {
    return x > 0;
}
