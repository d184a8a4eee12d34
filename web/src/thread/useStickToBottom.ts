import { useLayoutEffect, useRef, useState } from "react";

const NEAR = 12;

/**
 * Keeps a scroller at its end while its content grows, until the reader scrolls up,
 * by wheel, scrollbar or key. Reaching the end again, or a new `key`, takes it back.
 */
export function useStickToBottom(key: string) {
  const scroller = useRef<HTMLDivElement>(null);
  const stuck = useRef(true);
  const [away, setAway] = useState(false);
  const toEnd = () => {
    stuck.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  };
  useLayoutEffect(() => {
    const element = scroller.current as HTMLDivElement;
    let lastTop = element.scrollTop;
    const follow = () => {
      if (stuck.current) element.scrollTop = element.scrollHeight;
      lastTop = element.scrollTop;
    };
    const onScroll = () => {
      const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR;
      if (element.scrollTop !== lastTop) stuck.current = atEnd;
      lastTop = element.scrollTop;
      setAway(!stuck.current);
    };
    // The wheel is heard before the scroll, which the next token might otherwise undo.
    const onWheel = (event: WheelEvent) => {
      if (event.deltaY < 0 && element.scrollTop > 0) stuck.current = false;
    };
    const observer = new ResizeObserver(follow);
    for (const target of [element, ...element.children]) observer.observe(target);
    element.addEventListener("scroll", onScroll);
    element.addEventListener("wheel", onWheel, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", onScroll);
      element.removeEventListener("wheel", onWheel);
    };
  }, []);
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a new key takes the scroll back
  useLayoutEffect(toEnd, [key]);
  return { scroller, away, toEnd };
}
