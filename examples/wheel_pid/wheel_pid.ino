// Holds two wheels at the speeds that `ballvision drive` asks for, by PID. See docs/serial.md.
// For an Uno with an L298N or TB6612 and quadrature encoders. Set the pins and constants for yours.
#include <Servo.h>

const float MM_PER_STEP = 0.5;      // a step is one rising edge of an encoder's A wire
const float FULL_SPEED = 500;       // mm/s at full power
const float KP = 0.3, KI = 4, KD = 0.002;  // from mm/s of error to PWM, which runs to 255
const unsigned long TICK_MS = 20, SILENCE_MS = 200;
const int SERVO_PIN = 9, OPEN_DEGREES = 30, CLOSED_DEGREES = 120;

struct Wheel {
  int power, forward, backward, encoderA, encoderB;
  volatile long steps;
  long lastSteps;
  float wanted, speed, errorSum;
};
Wheel wheels[2] = {{5, 8, 10, 2, 4, 0, 0, 0, 0, 0}, {6, 11, 12, 3, 7, 0, 0, 0, 0, 0}};
Servo gripper;
char line[24];
unsigned int lineLength;
unsigned long commandedAt, tickedAt;

void countLeft() { wheels[0].steps += digitalRead(wheels[0].encoderB) ? -1 : 1; }
void countRight() { wheels[1].steps += digitalRead(wheels[1].encoderB) ? -1 : 1; }

void setup() {
  for (Wheel &wheel : wheels) {
    pinMode(wheel.power, OUTPUT);
    pinMode(wheel.forward, OUTPUT);
    pinMode(wheel.backward, OUTPUT);
    pinMode(wheel.encoderA, INPUT_PULLUP);
    pinMode(wheel.encoderB, INPUT_PULLUP);
  }
  attachInterrupt(digitalPinToInterrupt(wheels[0].encoderA), countLeft, RISING);
  attachInterrupt(digitalPinToInterrupt(wheels[1].encoderA), countRight, RISING);
  Serial.begin(115200);
}

// A damaged line is dropped whole, and does not count as a command.
void obey() {
  int first, second;
  char extra;
  if (sscanf(line, "V %5d %5d %c", &first, &second, &extra) == 2) {
    wheels[0].wanted = first;
    wheels[1].wanted = second;
    commandedAt = millis();
  } else if (sscanf(line, "G %1d %c", &first, &extra) == 1) {
    gripper.write(first ? CLOSED_DEGREES : OPEN_DEGREES);
    gripper.attach(SERVO_PIN);
  }
}

void readCommands() {
  for (int waiting = Serial.available(); waiting > 0; waiting--) {
    char letter = Serial.read();
    if (letter == '\n') {
      if (lineLength < sizeof line) {
        line[lineLength] = 0;
        obey();
      }
      lineLength = 0;
    } else if (lineLength < sizeof line) {
      line[lineLength++] = letter;
    }
  }
}

void hold(int side, float seconds) {
  Wheel &wheel = wheels[side];
  noInterrupts();
  long steps = wheel.steps;
  interrupts();
  float change = ((steps - wheel.lastSteps) * MM_PER_STEP / seconds - wheel.speed) / 2;  // smoothed
  wheel.speed += change;
  wheel.lastSteps = steps;

  float error = wheel.wanted - wheel.speed;
  float power = wheel.wanted * 255 / FULL_SPEED + KP * error + KI * wheel.errorSum - KD * change / seconds;
  if (fabs(power) < 255) wheel.errorSum += error * seconds;
  if (wheel.wanted == 0) power = wheel.errorSum = 0;
  digitalWrite(wheel.forward, power > 0);
  digitalWrite(wheel.backward, power < 0);
  analogWrite(wheel.power, fmin(fabs(power), 255));
}

void loop() {
  readCommands();
  unsigned long now = millis();
  if (now - commandedAt > SILENCE_MS) wheels[0].wanted = wheels[1].wanted = 0;
  if (now - tickedAt < TICK_MS) return;
  Serial.print('E');
  for (int side = 0; side < 2; side++) {
    hold(side, (now - tickedAt) / 1000.0);
    Serial.print(' ');
    Serial.print(lround(wheels[side].lastSteps * MM_PER_STEP));
  }
  Serial.println();
  tickedAt = now;
}
