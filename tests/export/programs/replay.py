"""Prints the exported controller's answer to each row of steps.txt."""

from controller import Controller

controller = Controller()
with open("steps.txt") as steps:
    for line in steps:
        state, timer, *readings = [float(word) for word in line.split()]
        if state == -1:
            controller.reset()
        if state >= 0:
            controller.state, controller.timer = int(state), int(timer)
        commands = controller.step(readings)
        memory = (controller.state, controller.timer) if hasattr(controller, "state") else ()
        print(*(commands + memory))
