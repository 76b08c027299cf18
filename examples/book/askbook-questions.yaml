# Questions for `askbook eval`, and for the quality gate that checks each new edition of this book.
# They are model-labelled. `contains` lists words that the answer must hold, and `pages` where it may stand.

# Plain questions
- question: What is the difference between a revolute and a prismatic joint?
  contains: [turns about an axis, slides along an axis]
  pages: 01-robots.md
- question: How many joints does an arm need to reach any position and orientation?
  contains: six
  pages: 01-robots.md
- question: What is backlash?
  contains: gap between gear teeth
  pages: 01-robots.md
  reference: Backlash is the gap between gear teeth, which lets a joint move while its motor is still.
- question: Which kind of encoder needs no homing?
  contains: absolute encoder
  pages: 02-sensors.md
- question: How does a lidar measure distance?
  contains: pulse of laser light
  pages: 02-sensors.md
  reference: It times a pulse of laser light to the surface and back.
- question: What does forward kinematics compute?
  contains: pose of the end effector
  pages: 03-kinematics.md
  reference: It computes the pose of the end effector from the joint angles.
- question: Why is IK harder than forward kinematics?
  contains: several solutions
  pages: 03-kinematics.md
  reference: A target may have several solutions, or none.
- question: What is integral windup, and how do I prevent it?
  contains: [keeps growing, stop adding to the integral]
  pages: 04-control.md
  reference: The integral term keeps growing while the motor is at its limit. Stop adding to it while the output is saturated.
- question: When does A* find the shortest path?
  contains: never overestimates
  pages: 05-navigation.md
- question: What is a loop closure?
  contains: recognizes a place
  pages: 05-navigation.md
- question: How do topics differ from services in ROS 2?
  contains: [one-way stream, one response]
  pages: 06-ros.md
  reference: A topic is a one-way stream of messages, while a service gives one response to each request.

# In a reader's own words
- question: my arm sags a bit under the target when it holds something, why?
  contains: torque that opposes gravity
  pages: 04-control.md
- question: will the big red button still work if the software hangs
  contains: does not depend on software
  pages: 01-robots.md
- question: joints spin crazy fast when the arm is nearly straight, how do i fix that
  contains: damped least squares
  pages: 03-kinematics.md
- question: how do i estimate gyroscpoe bias
  contains: average the readings
  pages: 02-sensors.md
- question: Can a two-wheeled robot move sideways?
  contains: cannot slide sideways
  pages: 05-navigation.md

# Tables, code and formulas
- question: How heavy a payload can Wren lift?
  contains: 0.5 kg
  pages: 01-robots.md
- question: Which range sensor has trouble with glass?
  contains: misses glass
  pages: 02-sensors.md
- question: What message type goes on /cmd_vel?
  contains: Twist
  pages: 06-ros.md
- question: What is use_sim_time for?
  contains: simulator's clock
  pages: 06-ros.md
- question: How do I get joint torques from a force at the hand?
  contains: J^T F
  pages: 03-kinematics.md
- question: Show me listing 5-1
  contains: def advance
  pages: 05-navigation.md

# Follow-ups
- question: How do I tune it?
  history: ["What is a PID controller?"]
  contains: one gain at a time
  pages: 04-control.md
- question: What is URDF?
  history: ["What is a PID controller?", "How do I tune it?"]
  contains: XML format
  pages: 06-ros.md

# Ambiguous: the book has more than one fair answer, so any of these pages will do.
- question: Why does it drift?
  contains: drifts
  pages: [02-sensors.md, 05-navigation.md]
  kind: ambiguous
- question: What is a loop?
  pages: [01-robots.md, 04-control.md, 05-navigation.md]
  kind: ambiguous
- question: How is the robot stopped?
  pages: [01-robots.md, 06-ros.md]
  kind: ambiguous

# Multi-hop: the answer needs two chapters.
- question: What are Wren's wheel radius and encoder counts for each turn of the wheel?
  contains: [0.05 m, 2000 counts]
  pages: [01-robots.md, 02-sensors.md]
  kind: multi-hop
- question: Why do both odometry and a gyroscope's angle drift?
  contains: [wheel slip, bias]
  pages: [02-sensors.md, 05-navigation.md]
  kind: multi-hop
- question: What is Wren's top speed, and which field of a velocity command sets the forward speed?
  contains: [0.8 m/s, linear.x]
  pages: [01-robots.md, 06-ros.md]
  kind: multi-hop

# Out of scope: about something else.
- {question: "How can I improve crop yields?", out_of_scope: true, kind: other-document}
- {question: "How do I bake sourdough bread?", out_of_scope: true, kind: other-document}
- {question: "Who won the World Cup in 2018?", out_of_scope: true, kind: other-document}
- {question: "How does compound interest work?", out_of_scope: true, kind: other-document}
- {question: "hi", out_of_scope: true, kind: other-document}

# Out of scope: about robots, but not in this book.
- {question: "How much does Wren cost?", out_of_scope: true, kind: near-miss}
- {question: "How do I install ROS 2 on Windows?", out_of_scope: true, kind: near-miss}
- {question: "What are Denavit-Hartenberg parameters?", out_of_scope: true, kind: near-miss}
- {question: "How does a walking robot keep its balance?", out_of_scope: true, kind: near-miss}
- {question: "Who invented the Kalman filter?", out_of_scope: true, kind: near-miss}
