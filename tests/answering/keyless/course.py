"""A short course with summaries, definitions, review questions and a page of exercises."""

from tests.answering.shelf import Shelf

SITE = "https://book.example/"
CONFIG = 'hints_only = ["04-homework.md"]'
PAGES = {
    "01-gears.md": """# Chapter 1: Gears

Gears carry motion from one shaft of a machine to another. Okay, enough of that!

## Learning Objectives

- Explain how meshing gears pass motion between shafts

## 1.1 Meshing

Backlash is the gap between the teeth of two meshing gears. A pinion is the smaller wheel of a pair that mesh together.

## 1.2 Reduction

Torque is a turning force that a motor applies to its shaft.
A gearbox multiplies the output torque by its reduction ratio.

## 1.3 Lubrication

Grease keeps the teeth of a gear train from wearing out early.
An idler is a wheel that reverses rotation without changing speed.
""",
    "02-sensors.md": """# Chapter 2: Sensors

Prerequisites: the reduction ratios of [the chapter on gears](01-gears.md).

## 2.1 Encoders

An encoder counts the turns of a shaft with a slotted disc.

## 2.2 Inertial units

Parts:

- Gyroscope: measures angular velocity about three axes
- Accelerometer: detects gravity and linear jolts
- Magnetometer: points towards north

## Review Questions

1. What does an encoder count?
2. Why is calibration needed?

Which part finds north?

a) The gyroscope

b) The magnetometer

Answer: B

## Answers

1. Turns of a shaft

## Summary

Encoders tell a robot how far each of its joints has turned. Inertial units tell it how its whole body tilts and
shakes while it walks over rough ground. In the next chapter we'll wire them up.
""",
    "03-wiring.md": "# Chapter 3: Wiring\n\nTwisted cables pick up less electrical noise than straight ones.\n",
    "04-homework.md": """# Homework

The homework is due on Friday at noon.

## Exercises

Exercise 1.1: A motor gives a torque of 2 N m to a gearbox with a reduction ratio of 30. Find the output torque.

Solution: The output is 60 N m, which is twice thirty.

Exercise 1.2: What keeps the teeth of a gear train from wearing?

Solution: Grease

## 4.2. Choosing a gearbox

Which reduction ratio gives this output torque?

Answer: 60 N m needs 30.
""",
    "askbook.toml": CONFIG,
}


def publish_course(folder):
    return Shelf(folder, PAGES)


def texts(answer):
    return [claim.text for claim in answer.claims]
