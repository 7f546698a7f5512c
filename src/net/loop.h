/* The event loop. What is made on a loop is used from the thread that runs it, and freed first. */
#ifndef SLV_NET_LOOP_H
#define SLV_NET_LOOP_H

#include <event2/event.h>

#include "base/bytes.h"

typedef struct slv_loop slv_loop;

/* Also makes the process ignore SIGPIPE: a closed socket is an error to handle. */
SLV_MUST_CHECK slv_status slv_loop_new(slv_loop **loop, slv_error *err);
void slv_loop_free(slv_loop *loop);
SLV_DEFINE_AUTO(slv_loop, slv_loop_free)

/* For timers and other events. */
struct event_base *slv_loop_base(const slv_loop *loop);

/* From now on SIGTERM and SIGINT stop the loop. For one loop in a process; a service calls it
 * before it announces its address. */
SLV_MUST_CHECK slv_status slv_loop_stop_on_signals(slv_loop *loop, slv_error *err);

/* Runs until the loop is stopped. It can be run again. */
SLV_MUST_CHECK slv_status slv_loop_run(slv_loop *loop, slv_error *err);
/* Runs until a callback sets `*done`. SLV_E_UNAVAILABLE if the loop is stopped first. */
SLV_MUST_CHECK slv_status slv_loop_run_until(slv_loop *loop, const bool *done, slv_error *err);
/* Runs for that long, unless the loop is stopped first. */
SLV_MUST_CHECK slv_status slv_loop_run_for(slv_loop *loop, int64_t duration_ms, slv_error *err);
/* Handles what is ready, and does not wait. */
void slv_loop_poll(slv_loop *loop);
/* Ends the current run, or else the next. Any thread may call it. */
void slv_loop_stop(slv_loop *loop);

/* Starts, or restarts, an event made with evtimer_new. */
void slv_timer_start(struct event *timer, int64_t after_ms);
/* Has the loop run an event soon, once, however often it is raised. Any thread may call it. */
void slv_event_raise(struct event *event);
/* Accepts NULL. */
void slv_event_free(struct event *event);

#endif
