// Runs the sketch on two unequal motors. Each line of input reaches it in one 20 ms tick, and is
// answered by the true speeds, the powers, the servo's angle and the sketch's own last line.
#include <cmath>
#include <cstdio>
#include <iostream>
#include <sstream>

enum { OUTPUT, INPUT_PULLUP, RISING };
int pins[20];
void (*handlers[20])();
unsigned long clockMs;
unsigned long millis() { return clockMs; }
void pinMode(int, int) {}
int digitalRead(int pin) { return pins[pin]; }
void digitalWrite(int pin, int value) { pins[pin] = value; }
void analogWrite(int pin, int value) { pins[pin] = value; }
int digitalPinToInterrupt(int pin) { return pin; }
void attachInterrupt(int pin, void (*handler)(), int) { handlers[pin] = handler; }
void noInterrupts() {}
void interrupts() {}
struct {
  std::string in, sent;
  std::ostringstream out;
  void begin(long) {}
  int available() { return in.size(); }
  int read() { char first = in[0]; in.erase(0, 1); return first; }
  template <class Value> void print(Value value) { out << value; }
  void println() { sent = out.str(); out.str(""); }
} Serial;

#include "wheel_pid.ino"

int main() {
  const float strengths[] = {0.75, 1.15};
  float speeds[2] = {}, rolled[2] = {};
  setup();
  for (std::string command; std::getline(std::cin, command);) {
    Serial.in += command + "\n";
    for (int step = 0; step < 20; step++) {
      clockMs++;
      loop();
      for (int side = 0; side < 2; side++) {
        Wheel &wheel = wheels[side];
        float power = pins[wheel.power] / 255.0 * (pins[wheel.forward] - pins[wheel.backward]);
        speeds[side] += (power * FULL_SPEED * strengths[side] - speeds[side]) / 80;
        for (rolled[side] += speeds[side] / 1000; fabs(rolled[side]) >= MM_PER_STEP;) {
          pins[wheel.encoderB] = rolled[side] < 0;
          rolled[side] -= copysign(MM_PER_STEP, rolled[side]);
          handlers[wheel.encoderA]();
        }
      }
    }
    printf("%.0f %.0f %d %d %d %s\n", speeds[0], speeds[1], pins[wheels[0].power],
           pins[wheels[1].power], gripper.degrees, Serial.sent.c_str());
  }
}
