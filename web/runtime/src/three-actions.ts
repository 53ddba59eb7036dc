// Keeps the clips and the actions that a game holds working while their tracks and their nodes change.
import { AnimationAction, AnimationClip, type AnimationMixer } from 'three';

/**
 * Takes the actions of `held` off their nodes, which go back to rest. The function that it returns gives those clips the
 * tracks of their namesakes, plays on, and returns the new list. Times, weights and fades stay.
 */
export function suspendActions(mixer: AnimationMixer, held: AnimationClip[]): (clips: AnimationClip[]) => AnimationClip[] {
  const suspended = held.map((clip) => {
    const action = mixer.existingAction(clip);
    const wasPlaying = action?.isScheduled();
    mixer.uncacheAction(clip);
    return { clip, action, wasPlaying };
  });
  return (clips) => {
    const renewed = clips.map(({ name, duration, tracks, blendMode, userData }) => {
      const index = suspended.findIndex(({ clip }) => clip.name === name);
      const [{ clip = new AnimationClip(name, duration, [], blendMode), action = null, wasPlaying = false } = {}] = index < 0 ? [] : suspended.splice(index, 1);
      Object.assign(clip, { duration, tracks: [...tracks], userData });
      if (!action) return clip;
      // An action reads its clip once, into the objects among its fields. The mixer binds it again when it next plays.
      const fresh = Object.entries(new AnimationAction(mixer, clip)).filter(([, value]) => value && typeof value === 'object');
      Object.assign(action, Object.fromEntries(fresh)).play();
      if (!wasPlaying) action.stop();
      return clip;
    });
    mixer.update(0);
    return renewed;
  };
}
