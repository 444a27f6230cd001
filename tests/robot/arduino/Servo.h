struct Servo {
  int degrees = -1;
  void attach(int) {}
  void write(int value) { degrees = value; }
};
