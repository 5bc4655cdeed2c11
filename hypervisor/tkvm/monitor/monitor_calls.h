/* The RTOS's calls to the dispatcher. The Normal world cannot make them. */
#pragma once

#define MONITOR_CALL(number) (0xF2000100U + (number))

/* (options, entry) The first call. See FIQ_IN_MONITOR for `entry`. */
#define MONITOR_START MONITOR_CALL(0)
/* Gives the processor to the Normal world, which the first of these starts. */
#define MONITOR_YIELD MONITOR_CALL(1)
/* Lets the monitor trap FIQs again, after one that the RTOS has acknowledged itself. */
#define MONITOR_TRAP_FIQS MONITOR_CALL(2)
/* After MONITOR_CALL_SGI: returns x0 to x3 and w7 of the Normal world's call. */
#define MONITOR_TAKE_CALL MONITOR_CALL(3)
/* (result) Ends that call. The Normal world sees the result when it next runs. */
#define MONITOR_ANSWER MONITOR_CALL(4)
/* With OPTION_MEASURE: returns the counter when the last FIQ reached the monitor's vector, and in
 * x1 whether it came from the Normal world. */
#define MONITOR_LAST_FIQ MONITOR_CALL(5)

#define MONITOR_CALL_SGI 9U

/* Where an FIQ goes while the Secure world runs. From the Normal world all pass the monitor. */
#define FIQ_IN_RTOS 0U
/* To the monitor, which stops trapping FIQs and lets the RTOS take it. */
#define FIQ_IN_BOTH 1U
/* To the monitor, which acknowledges it and enters the RTOS at `entry` as an exception would, with
 * GICC_IAR in FAR_EL1. One that the RTOS has masked goes the way of FIQ_IN_BOTH. */
#define FIQ_IN_MONITOR 2U
#define OPTION_FIQ_DESIGN 3U

#define OPTION_TIME_TRIGGERED 4U /* or else the tick waits while the Normal world runs */
#define OPTION_PREEMPT 8U        /* the Normal world's IRQs take the processor from the RTOS */
#define OPTION_CACHES 16U
#define OPTION_MEASURE 32U
