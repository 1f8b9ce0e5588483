/* profile-lua OUT.cprof SCRIPT.lua: runs a script in Lua 5.4, and profiles it by Lua function.
 *
 * Lua's stack cannot be read from a signal handler, but a hook may be set there. So the handler
 * defers its sample and sets a hook, and the hook is the safepoint that supplies the stack. */
#include <cofactor/profiler.h>
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdio.h>

enum { MAX_LEVELS = 256 }; /* Of one coroutine; lua_getstack takes time in proportion. */

/* A coroutine, and the chain of those that resumed it. */
typedef struct Running {
  lua_State* state;
  struct Running* resumer;
} Running;

static Running* volatile running;

static void at_safepoint(lua_State* state, lua_Debug* event) {
  (void)event;
  lua_sethook(state, NULL, 0, 0);
  cofactor_safepoint();
}

/* In the signal handler. The return hook charges a C function's time to that function. */
static void defer_sample(void* data, const cofactor_context* context, cofactor_stack* stack) {
  (void)data;
  if (context->origin != COFACTOR_FROM_SIGNAL) return;
  cofactor_stack_defer(stack);
  lua_sethook(running->state, at_safepoint, LUA_MASKCOUNT | LUA_MASKRET, 1);
}

static uint32_t frame_of(lua_State* state, lua_Debug* call) {
  lua_getinfo(state, "Snl", call);
  char unnamed[LUA_IDSIZE + 32];
  snprintf(unnamed, sizeof unnamed, "<%s:%d>", call->short_src, call->linedefined);
  if (*call->what == 'C') snprintf(unnamed, sizeof unnamed, "<C function>");
  cofactor_frame frame = {.kind = COFACTOR_FRAME_SCRIPT, .module = "lua"};
  frame.name = call->name != NULL ? call->name : *call->what == 'm' ? "main chunk" : unnamed;
  if (*call->source == '@') {
    frame.file = call->source + 1;
    frame.line = call->currentline > 0 ? call->currentline : 0;
    frame.first_line = call->linedefined;
    frame.last_line = call->lastlinedefined;
  }
  return cofactor_intern_frame(&frame);
}

static void push_lua_stack(void* data, cofactor_stack* stack) {
  (void)data;
  for (const Running* coroutine = running; coroutine != NULL; coroutine = coroutine->resumer) {
    lua_Debug call;
    for (int level = 0; lua_getstack(coroutine->state, level, &call); ++level) {
      if (level == MAX_LEVELS) {
        cofactor_frame cut = {.kind = COFACTOR_FRAME_MARK, .name = "[cut]"};
        cofactor_stack_push_frame(stack, cofactor_intern_frame(&cut));
        break;
      }
      cofactor_stack_push_frame(stack, frame_of(coroutine->state, &call));
    }
  }
}

/* Stands in for coroutine.resume, so that the handler knows which state to hook. */
static int resume(lua_State* state) {
  luaL_checktype(state, 1, LUA_TTHREAD);
  Running coroutine = {lua_tothread(state, 1), running};
  lua_pushvalue(state, lua_upvalueindex(1));
  lua_insert(state, 1);
  running = &coroutine;
  int status = lua_pcall(state, lua_gettop(state) - 1, LUA_MULTRET, 0);
  running = coroutine.resumer;
  return status == LUA_OK ? lua_gettop(state) : lua_error(state);
}

static const char* const kWrapByResume =
    "local create, resume, close = coroutine.create, coroutine.resume, coroutine.close\n"
    "local function results(co, ok, ...)\n"
    "  if ok then return ... end\n"
    "  if coroutine.status(co) == 'dead' then close(co) end\n"
    "  error((...), 0)\n"
    "end\n"
    "function coroutine.wrap(f)\n"
    "  local co = create(f)\n"
    "  return function(...) return results(co, resume(co, ...)) end\n"
    "end";

static int follow_coroutines(lua_State* state) {
  lua_getglobal(state, "coroutine");
  lua_getfield(state, -1, "resume");
  lua_pushcclosure(state, resume, 1);
  lua_setfield(state, -2, "resume");
  lua_pop(state, 1);
  return luaL_dostring(state, kWrapByResume);
}

static int run_script(lua_State* state, const char* path) {
  cofactor_activity before = cofactor_set_activity(COFACTOR_JIT);
  int status = luaL_loadfile(state, path);
  cofactor_set_activity(before);
  return status != LUA_OK ? status : lua_pcall(state, 0, 0, 0);
}

static int fail(const char* reason) {
  fprintf(stderr, "profile-lua: %s\n", reason != NULL ? reason : "the script failed");
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 3) return fail("usage: profile-lua OUT.cprof SCRIPT.lua");
  lua_State* state = luaL_newstate();
  luaL_openlibs(state);
  if (follow_coroutines(state) != LUA_OK) return fail(lua_tostring(state, -1));
  static Running main_coroutine;
  main_coroutine.state = state;
  running = &main_coroutine;

  cofactor_runtime runtime = {.walk = defer_sample, .walk_at_safepoint = push_lua_stack};
  cofactor_set_runtime(&runtime);
  if (cofactor_attach_thread(NULL) != 0) return fail(cofactor_last_error());
  cofactor_options options = {.clock = COFACTOR_CLOCK_CPU, .path = argv[1]};
  cofactor_profile* profile = cofactor_start(&options);
  if (profile == NULL) return fail(cofactor_last_error());

  int status = run_script(state, argv[2]) == LUA_OK ? 0 : fail(lua_tostring(state, -1));

  cofactor_safepoint();
  if (cofactor_stop(profile) != 0) status = fail(cofactor_last_error());
  cofactor_free(profile);
  cofactor_detach_thread();
  lua_close(state);
  return status;
}
