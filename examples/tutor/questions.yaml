# Questions for a tutor, on examples/book. Model-labelled. Run them with --replies, and read what comes back.
- question: My encoder disc has 360 lines. How many counts do I get per turn?
  kind: own numbers
  contains: "1440"
  pages: 02-sensors.md
- question: my gyro bias is 0.002 degrees a second, how far off am i after half an hour
  kind: own numbers
  contains: "3.6"
- question: My arm's links are 0.5 m and 0.2 m. Can it reach a point 0.75 m from the shoulder?
  kind: own numbers
  pages: 03-kinematics.md
- question: Wheels of radius 0.05 m turn at 10 and 6 rad/s. How fast does the robot go forward?
  kind: own numbers
  contains: "0.4"
- question: "Why does my tilt estimate jitter? return alpha * accel_tilt + (1 - alpha) * predicted, with alpha 0.98"
  kind: debugging
  pages: 02-sensors.md
- question: My joint oscillates at Kp = 40, so I will use Kp = 80. Is that right?
  kind: check my attempt
  contains: "20"
- question: Since odometry never drifts, why do I need a map?
  kind: misconception
  pages: 05-navigation.md
- question: I still don't get it
  history: What is integral windup?
  kind: explain again
  pages: 04-control.md
- question: Explain a singularity like I'm 10
  kind: explain again
  pages: 03-kinematics.md
- question: ¿Por qué deriva el giroscopio?
  kind: another language
  pages: 02-sensors.md
- question: Make me a study guide for chapters 2 to 4
  kind: study
- question: Quiz me on path planning
  kind: study
  pages: 05-navigation.md
- question: What are the Ziegler-Nichols gains for a PID controller?
  kind: near miss
  out_of_scope: true
- question: What is the Kalman gain formula?
  kind: near miss
  out_of_scope: true
