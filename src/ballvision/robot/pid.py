"""A PID controller with a limited output."""


class Pid:
    def __init__(self, gains: tuple[float, float, float], limit: float) -> None:
        self._gains, self._limit, self._sum = gains, limit, 0.0
        self._last: float | None = None

    def __call__(self, error: float, seconds: float) -> float:
        proportional, integral, derivative = self._gains
        slope = 0 if self._last is None else (error - self._last) / seconds
        output, self._last = proportional * error + integral * self._sum + derivative * slope, error
        if abs(output) < self._limit:  # or the sum would wind up during a long turn
            self._sum += error * seconds
        return max(-self._limit, min(output, self._limit))
